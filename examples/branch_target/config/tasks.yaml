# ReAct: what the agent does next depends on what the table says.
check_target:
  agent: assistant
  context: []
  strategy:
    name: react
    fallback: human
  description: |
    Kiểm tra doanh thu tuần này ({week}) của chi nhánh {branch}. Nếu đạt chỉ tiêu, hãy viết thư chúc mừng quản lý chi
    nhánh đó, nêu doanh thu và tỷ lệ hoàn thành. Nếu chưa đạt thì không viết thư.
  expected_output: Vài câu tiếng Việt nêu doanh thu, chỉ tiêu, tỷ lệ hoàn thành (%), và thư đã được viết hay chưa.
  guardrail: office:gives_percentage
