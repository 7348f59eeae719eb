// Bills a customer.

namespace Shop.Billing
{
    /// <summary>What a customer owes.</summary>
    public class Invoice : Paper, IPriced
    {
        private const int Limit = 100;
        public string Currency { get; set; }
        public event Paid OnPaid;

        public Invoice(int limit) { }

        [Pure]
        public long Total(Rate rate)
        {
            long Floor(long amount) => amount;
            return Tax.Apply(Floor(Limit), rate);
        }
    }

    public interface IPriced { long Total(Rate rate); }
    public record Line(string Name, long Cents);
    public struct Money { }
    public enum State { Open, Settled }
    public delegate void Paid();
}
