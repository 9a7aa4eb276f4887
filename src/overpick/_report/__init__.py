"""Findings as sentences, pages and charts. It words what was found, and decides nothing."""
