"""Simulated inputs. Each depends only on its size and the seed."""
