"""Dempster–Shafer belief functions."""
