"""Labelled faces: reading, cleaning, cropping, splitting and balancing them."""
