"""scikit-learn searches, recorded as they are fitted."""
