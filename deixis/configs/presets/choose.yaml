# Visual multiple choice.
graph: choose
