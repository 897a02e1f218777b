"""What a target will do with a whole model."""
