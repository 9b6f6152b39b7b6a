"""`power`: how large must a study of a marker be?"""
