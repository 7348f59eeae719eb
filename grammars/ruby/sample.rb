# Bills a customer.

module Shop
  LIMIT = 100

  # What a customer owes.
  class Invoice < Paper
    def total(rate)
      Tax.apply(lines.sum, rate)
    end

    def paid? = false

    def currency=(code)
    end

    def self.parse(text)
    end

    class << self
      def empty
      end
    end

    alias sum total
    attr_reader :lines, :due
  end
end

class Shop::Receipt
end

def post(invoice)
end
