"""How the state is presented, in every front end: wording, timeline rows, filters and search. No Qt."""
