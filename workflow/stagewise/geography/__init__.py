"""NUTS codes and names, conversion between editions, aggregation and boundaries."""
