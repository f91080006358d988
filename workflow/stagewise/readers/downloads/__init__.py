"""Remote input files: their catalog, the HTTP client, each service's protocol and the cache."""
