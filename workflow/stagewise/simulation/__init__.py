"""The simulation study: how closely, and how fast, each learner recovers random staged trees."""
