//! What an agent that runs elsewhere asks of this one.
