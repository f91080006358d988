"""Key driver analysis: each predictor's importance, and its unadjusted and adjusted contrasts."""
