//! The shared event log, predictions and anchors.
