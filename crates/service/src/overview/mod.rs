//! How an agent has fared over time.
