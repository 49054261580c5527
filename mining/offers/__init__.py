"""The recommender for any data set: what is bought together, and what a customer buys next."""
