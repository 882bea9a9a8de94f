# README.md says what each label means.
acts: [search, count, summarise, refine, more, show, history, similar, correct, confirm, save, undo,
  point, triage, post, "yes", "no", hello, thanks, bye, help, categories, delete, import, export,
  contact, other]
changes: [correct, confirm, save, undo]
roles: [topic, word, place, author, category, "on", since, after, before, until, not, limit, post,
  text]
flags: [asking, offering, urgent, newest, oldest, one, all, pictured, unpictured, unsure, corrected,
  informative, uninformative, by_category, by_event, by_author, those, author, time, event, label,
  reason, earlier, later, also, instead]
contexts: [open, which, category, confirm, photo]
