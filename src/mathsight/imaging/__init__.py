"""From a file to clean ink at the scale that the model reads."""
