"""`markers`: which of these markers add most?"""
