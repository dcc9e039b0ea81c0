"""Pictures of a recordable window at each step. Pillow is imported only once a policy asks for them."""
