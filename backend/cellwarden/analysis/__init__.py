"""What is worked out from a workspace: checks, comparisons, latents and explanations."""
