# Which objects in a picture a phrase means.
graph: resolve
