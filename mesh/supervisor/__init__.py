"""The supervisor: it lands proved work and runs workers, where the person has granted that."""
