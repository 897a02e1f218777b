"""Tests that download models or take long. pytest collects them only when their files are named."""
