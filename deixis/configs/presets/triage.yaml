# Crisis triage of posts.
graph: triage
