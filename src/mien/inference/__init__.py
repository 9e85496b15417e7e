"""Running a model file on pictures and video."""
