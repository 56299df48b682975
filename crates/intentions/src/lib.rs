//! Tasks, schedules and follow-ups that wait to be carried out.
