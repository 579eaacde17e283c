"""Whether a camera can be trusted, judged against what it showed in training."""
