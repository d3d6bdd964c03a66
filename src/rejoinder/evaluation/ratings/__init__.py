"""People's ratings of replies: what is asked, where the answers are kept, and what they add up to."""
