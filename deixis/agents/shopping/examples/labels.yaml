# README.md says what each label means.
acts: [add, remove, change, empty, undo, cart, checkout, look_up, ask, compare, find, recommend,
  count, similar, match, overview, locate, scene, point, "yes", "no", remark, hello, thanks, bye,
  help, policy, other]
changes: [add, remove, change, empty, undo]
roles: [item, quantity, size, old, line, max, min, rated, not, aspect, need, want]
flags: [instead, more, if, else, price, sizes, brand, rating, material, colour, stock, total, visual,
  cheap, expensive, best, worst, big, small, sold_out, also, about, other, all, any, sale, photo]
contexts: [open, which, size, confirm, changed]
