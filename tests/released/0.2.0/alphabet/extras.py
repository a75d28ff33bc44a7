class Counting:
    def count_tokens(self, text):
        return len(self.encode(text))
