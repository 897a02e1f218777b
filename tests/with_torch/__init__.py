"""Tests that need PyTorch. pytest collects them only when their files are named."""
