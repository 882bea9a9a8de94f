graph: resolve
