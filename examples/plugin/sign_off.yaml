graph:
  use: perturb
  others:
    - {use: sign_off, lines: [Sent from my phone.]}
