# The firm's template: every supplier review has these headings, in this order, on the firm's paper.
inputs:
  company: Halden Packaging
  topic: Should we renew our contract with this supplier?

report:
  outline:
    - About {company}
    - Deliveries: How many came on time, against the target, and why any were late.
    - Risks
    - Legal disputes
  reference_docx: letterhead.docx

reviews:
  - draft: write
    review: review
