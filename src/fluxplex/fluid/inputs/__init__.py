"""Users' tables and images, parted into features and what is carried along."""
