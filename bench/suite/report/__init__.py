"""From the recorded figures to the page and its charts."""
