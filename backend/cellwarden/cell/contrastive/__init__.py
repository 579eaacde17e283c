"""The paper's models: siamese encoders under a Bayesian mixture, and their maps."""
