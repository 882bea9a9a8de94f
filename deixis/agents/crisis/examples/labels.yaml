# README.md says what each label means.
acts: [search, count, summarise, refine, more, show, history, similar, correct, confirm, save, undo,
  point, triage, post, "yes", "no", hello, thanks, bye, help, categories, delete, import, export,
  contact, other, assign, finish, reject, reopen]
changes: [correct, confirm, save, undo, assign, finish, reject, reopen]
roles: [topic, word, place, author, category, "on", since, after, before, until, not, limit, post,
  text, who, language]
flags: [asking, offering, urgent, newest, oldest, one, all, pictured, unpictured, unsure, corrected,
  informative, uninformative, by_category, by_event, by_author, those, author, time, event, label,
  reason, earlier, later, also, instead, by_need, by_place, by_language, by_state, ranked, open,
  new, assigned, done, rejected, state, report]
contexts: [open, which, category, confirm, photo]
