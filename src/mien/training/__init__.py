"""Networks, losses and the Lightning loop. The only part of mien that imports torch."""
