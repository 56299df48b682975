//! The steps of a turn, for an agent that runs elsewhere.
