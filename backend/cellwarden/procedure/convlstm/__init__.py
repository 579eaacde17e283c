"""`convlstm`: predict the next frames, and compare them with what happened."""
