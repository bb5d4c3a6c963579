"""From documents and formula lists to a prepared training set."""
