"""Figures, calibration and pictures for a scored model."""
