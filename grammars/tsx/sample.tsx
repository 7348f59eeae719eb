// Shows an invoice.

interface Props {
  total: number;
}

export function InvoiceView({ total }: Props) {
  const onPay = () => pay(total);
  return <Card><PayButton onClick={onPay} /></Card>;
}

export const Empty = () => <p>Nothing to pay</p>;
