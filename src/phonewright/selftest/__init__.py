"""`doctor --self-test`: checks that Phonewright works on the attached phone, and writes a report to share."""
