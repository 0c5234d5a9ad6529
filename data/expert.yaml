# Seed cases for the sample handbook, written by a language model.
# Only `question` is needed. A quote under `evidence` is looked up in the documents.

- question: We pay monthly and cancelled yesterday. Do we get this month's money back?
  answer: No. Monthly payments are not refunded.
  type: inferential
  difficulty: medium
  scenario: billing
  evidence:
    - doc: billing.md
      quote: Monthly payments are not refunded.

- question: What is the monthly price per device of the cheapest plan that includes Rewind?
  answer: $11, on the Team plan.
  type: multi_hop
  difficulty: hard
  scenario: plans
  evidence:
    - doc: restore.md
      quote: Rewind is included in the Team and Business plans.
      hop: 1
    - doc: plans.md
      quote: The Team plan costs $11 per device each month.
      hop: 2

- question: I lost my private key. Can support get my files back?
  answer: No. Backups protected by a lost private key cannot be restored.
  criteria:
    - Does not suggest that support can recover the key.
  difficulty: medium
  scenario: security
  evidence:
    - doc: security.md
      quote: If you lose a private key, the backups that it protects cannot be restored.

- question: How does an admin differ from an owner?
  answer: An owner controls billing and can delete the account. An admin manages devices, policies and users, but cannot see invoices.
  type: comparative
  difficulty: medium
  scenario: team
  evidence:
    - doc: team.md
      quote: An owner controls billing and can delete the account. An admin manages devices, policies and users, but cannot see invoices.

- question: Can Cairn back up a Gmail mailbox?
  type: unanswerable
  difficulty: medium
  scenario: getting started
