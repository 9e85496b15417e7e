"""A DVC project: its folders, its configuration, its fingerprints, and making a new one."""
