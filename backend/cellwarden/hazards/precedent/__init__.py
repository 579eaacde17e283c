"""The default model: sentence embeddings and word features under an ordinal model."""
