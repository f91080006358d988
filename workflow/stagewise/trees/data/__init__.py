"""The encoded sample, and its contingency tables."""
