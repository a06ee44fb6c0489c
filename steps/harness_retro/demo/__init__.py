"""An invented project and harness, and a tour of the real pipeline over them."""
