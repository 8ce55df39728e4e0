"""What runs when a client calls `auditor hook`."""
