"""Lists as data: `finding` picks one out, `rows` groups what shows of it, and `joining` puts its pages together."""
