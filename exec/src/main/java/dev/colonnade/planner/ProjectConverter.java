package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ProjectExec;

final class ProjectConverter implements OperatorConverter<ProjectExec>, RelTranslator<ProjectExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<ProjectExec> operator() {
    return ProjectExec.class;
  }

  @Override
  public Conversion convert(ProjectExec node, Demand demand, Planner planner) {
    return planner.operator(node, this, demand, Planner.inputDemand(node, demand));
  }

  @Override
  public Relation translate(ProjectExec node, NodeContext context) {
    Relation input = context.input(node.child(), node.references());
    List<Expression> columns = Scala.list(node.expressions());
    return DeferredProjections.computesColumnsApart(node)
        ? context.projectApart(input, columns)
        : context.project(input, columns);
  }
}
